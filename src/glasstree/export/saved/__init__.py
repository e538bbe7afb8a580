"""The saved file: versioned JSON that holds no rows and no code. See docs/format.md."""

from glasstree.export.saved.reading import read_saved
from glasstree.export.saved.writing import to_json

__all__ = ["read_saved", "to_json"]
