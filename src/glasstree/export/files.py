"""Writing files so that a failure leaves every old one as it was."""

import os
import secrets
import shutil
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from glasstree.errors import GlasstreeError, naming

FilePath = str | os.PathLike[str]


def require_writable(path: FilePath, target: Path) -> None:
    """Replacing a file needs only its folder's leave, and so would pass over the file's own."""
    if target.is_dir():
        raise GlasstreeError(f"Cannot write {path}: it is a folder.")
    if not target.parent.is_dir():
        raise GlasstreeError(f"Cannot write {path}: there is no folder {Path(path).parent}.")
    if target.exists() and not target.is_file():
        raise GlasstreeError(f"Cannot write {path}: it is not a plain file.")
    for place, name in ((target, "it"), (target.parent, "its folder")):
        if place.exists() and not (place.stat().st_mode & 0o222 and os.access(place, os.W_OK)):
            raise GlasstreeError(f"Cannot write {path}: {name} is read-only.")


def write_files(contents: Mapping[FilePath, str | bytes]) -> None:
    """All are written beside their places before any is put in place."""
    with ExitStack() as drafts:
        moves = []
        for path, content in contents.items():
            with naming(f"write {path}"):
                # Resolved, so that a link keeps pointing at the file it named.
                target = Path(path).expanduser().resolve()
                require_writable(path, target)
                draft = target.parent / f".glasstree-{secrets.token_hex(8)}"
                draft.touch()
                drafts.callback(draft.unlink, missing_ok=True)
                draft.write_bytes(content.encode() if isinstance(content, str) else content)
                if target.is_file():
                    shutil.copymode(target, draft)
            moves.append((path, draft, target))
        for path, draft, target in moves:
            with naming(f"write {path}"):
                draft.replace(target)


def written(content: str, path: FilePath | None) -> str:
    """Gives the content back, after writing it to any path."""
    if path is not None:
        write_files({path: content})
    return content
