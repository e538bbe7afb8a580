"""The view as a notebook widget that shares its cut and selection with Python."""

from typing import Any

import anywidget
import traitlets

from glasstree.explanation import Explanation
from glasstree.export.page import bundle


class Widget(anywidget.AnyWidget):  # type: ignore[misc]
    """`explanation` is the cut on screen, and `selected` the selected rule's node, or None.

    Set either one to change the view, and `observe` them to follow it.
    """

    _esm = bundle("widget.js")
    summary = traitlets.Dict().tag(sync=True)
    findings = traitlets.Any().tag(sync=True)
    opened = traitlets.List(traitlets.Int()).tag(sync=True)
    selected = traitlets.Int(None, allow_none=True).tag(sync=True)
    explanation = traitlets.Instance(Explanation)

    def __init__(self, explanation: Explanation) -> None:
        summary = explanation.view_data()
        self._shown = explanation
        super().__init__(summary=summary, opened=summary["opened"], explanation=explanation)
        self.observe(self._follow_view, "opened")
        self.observe(self._follow_python, "explanation")

    @property
    def rows(self) -> Any:
        """The rows of the selected rule, in the table's own type; None if none is selected."""
        return None if self.selected is None else self.explanation.rows(self.selected)

    def _follow_view(self, change: Any) -> None:
        if self.opened != self.explanation.opened:
            self.explanation = self.explanation.opening(self.opened)

    def _follow_python(self, change: Any) -> None:
        ex = self.explanation
        with self.hold_sync():
            if not ex.has_tree_of(self._shown):
                self.summary, self.selected = ex.view_data(), None
            self._shown, self.opened, self.findings = ex, ex.opened, ex.view_findings()
