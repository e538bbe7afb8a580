"""Everything that the view draws, computed once. `web/src/summary.ts` describes it."""

from glasstree.export.summary.changes import summarise_changes
from glasstree.export.summary.nodes import Json
from glasstree.export.summary.segments import summarise_findings
from glasstree.export.summary.whole import summarise

__all__ = ["Json", "summarise", "summarise_changes", "summarise_findings"]
