"""The view as a notebook widget that shares its cut, selection and level with Python."""

from typing import Any

import anywidget
import traitlets
from IPython.display import display

from glasstree.errors import GlasstreeError
from glasstree.explanation import Explanation
from glasstree.export.page import bundle, framed

# JupyterLab does not save a widget, so the page follows it as a second output. A widget that is
# alive hides that page (see hosts/widget.ts), and the page hides what is left of one that is not.
_STILL = (
    '<div class="glasstree-still" data-glasstree="{id}"><style>'
    ".jp-OutputArea-child:has(+ * .glasstree-still):not(:has(.glasstree-live)){{display:none}}"
    "</style>{page}</div>"
)


class _Refused(GlasstreeError, traitlets.TraitError):
    """As a TraitError, it leaves the widget as it was."""


class Widget(anywidget.AnyWidget):  # type: ignore[misc]
    """`explanation` is the cut on screen, at its `level`. `selected` is a rule's node, or None.

    Set any of them to change the view, and `observe` them to follow it.
    """

    _esm = bundle("widget.js")
    summary = traitlets.Dict().tag(sync=True)
    findings = traitlets.Any().tag(sync=True)
    opened = traitlets.List(traitlets.Int()).tag(sync=True)
    level = traitlets.Float().tag(sync=True)
    selected = traitlets.CInt(None, allow_none=True).tag(sync=True)
    still = traitlets.Unicode().tag(sync=True)
    explanation = traitlets.Instance(Explanation)

    def __init__(self, explanation: Explanation) -> None:
        self._shown: Explanation | None = None
        self._is_displayed = False
        super().__init__(explanation=explanation)
        self.still = self.model_id
        self._follow_python()
        self.observe(self._follow_view, ["opened", "level"])
        self.observe(self._follow_python, "explanation")

    @property
    def rows(self) -> Any:
        """The rows of the selected rule, in the table's own type; None if none is selected."""
        return None if self.selected is None else self.explanation.rows(self.selected)

    @traitlets.validate("opened", "level", "selected")
    def _checked(self, proposal: Any) -> Any:
        name, value = proposal["trait"].name, proposal["value"]
        try:
            cut = self._on_screen(**{} if name == "selected" else {name: value})
        except GlasstreeError as error:
            raise _Refused(str(error)) from None
        if name == "selected" and value is not None and value not in _nodes(cut):
            raise _Refused(f"Node {value} is no rule of this cut. See explanation.rules()['node'].")
        return value

    def _on_screen(
        self, opened: list[int] | None = None, level: float | None = None
    ) -> Explanation:
        ex = self.explanation
        opened, level = (
            self.opened if opened is None else opened,
            self.level if level is None else level,
        )
        ex = ex if opened == ex.opened else ex.opening(opened)
        return ex if level == ex.settings["level"] else ex.at_level(level)

    def _follow_view(self, change: Any) -> None:
        self.explanation = self._on_screen()

    def _follow_python(self, change: Any = None) -> None:
        ex, last = self.explanation, self._shown
        with self.hold_sync(), self.hold_trait_notifications():
            if last is None or not ex.has_tree_of(last) or ex.warnings != last.warnings:
                self.summary, self.selected = ex.view_data(), None
            elif self.selected is not None and self.selected not in _nodes(ex):
                self.selected = None
            self.opened, self.level = ex.opened, ex.settings["level"]
            self._shown, self.findings = ex, ex.view_findings()
        if self._is_displayed:
            display(self._page(), raw=True, display_id=self.still, update=True)  # type: ignore[no-untyped-call]

    def _ipython_display_(self) -> None:
        self._is_displayed = True
        live, _ = self._repr_mimebundle_()
        display(live | {"text/plain": ""}, raw=True)  # type: ignore[no-untyped-call]
        display(self._page(), raw=True, display_id=self.still)  # type: ignore[no-untyped-call]

    def _page(self) -> dict[str, str]:
        page = _STILL.format(id=self.still, page=framed(self.explanation.to_html()))
        return {"text/html": page, "text/plain": repr(self.explanation)}


def _nodes(explanation: Explanation) -> list[int]:
    return [*explanation.rules()["node"]]
