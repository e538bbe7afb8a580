"""Writing a file so that a failure leaves the old one as it was."""

import os
import secrets
import shutil
from pathlib import Path

from glasstree.errors import GlasstreeError

FilePath = str | os.PathLike[str]


def write_file(path: FilePath, content: str | bytes) -> None:
    # Resolved, so that a link keeps pointing at the file it named.
    target = Path(path).expanduser().resolve()
    draft = target.parent / f".glasstree-{secrets.token_hex(8)}"
    try:
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise GlasstreeError(f"Cannot write {path}: {error.strerror}.") from error
