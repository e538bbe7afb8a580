"""Writing files so that a failure leaves every old one as it was."""

import os
import secrets
import shutil
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from glasstree.errors import naming

FilePath = str | os.PathLike[str]


def write_files(contents: Mapping[FilePath, str | bytes]) -> None:
    """All are written beside their places before any is put in place."""
    with ExitStack() as drafts:
        moves = []
        for path, content in contents.items():
            with naming(f"write {path}"):
                # Resolved, so that a link keeps pointing at the file it named.
                target = Path(path).expanduser().resolve()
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
