"""One run, step by step. A table in memory, Parquet and Dask all take these steps."""

from dataclasses import replace
from functools import partial

from glasstree.errors import GlasstreeError
from glasstree.fit.compiling import on_compiling
from glasstree.pipeline.context import Context
from glasstree.pipeline.count import Counted
from glasstree.pipeline.describe import describe, histograms, require_something_to_say
from glasstree.pipeline.gather import fingerprint, gathering
from glasstree.pipeline.groups.breakdown import break_down, examined, with_small_groups_withheld
from glasstree.pipeline.groups.choosing import with_groupings
from glasstree.pipeline.groups.swapping import swap_budget
from glasstree.pipeline.opening import fewest_rows, is_blocked, opening_cut
from glasstree.pipeline.profiling import profile
from glasstree.pipeline.query import Queried, queries_for_groups, query
from glasstree.pipeline.ranges import score_ranges
from glasstree.pipeline.request import Request
from glasstree.pipeline.train import prepare_search, train, with_enough_rows
from glasstree.progress import silent
from glasstree.rules.origin import Origin
from glasstree.rules.privacy import with_overlaps_withheld
from glasstree.rules.rules import Rules
from glasstree.rules.shape import beyond_children
from glasstree.rules.surrogate import Surrogate
from glasstree.rules.tally import Tally
from glasstree.table.dummies import real_table
from glasstree.table.features import Feature
from glasstree.table.layout import Layout
from glasstree.table.sources import Source
from glasstree.target.classes import Classes
from glasstree.version import VERSION
from glasstree.workers import Workers


def run(request: Request, workers: Workers) -> tuple[Surrogate, Rules, Context]:
    with (
        gathering(request, workers, request.settings.holdout) as (source, context),
        on_compiling(partial(prepare_search, context, workers)),
    ):
        context, notices = describe(context, workers)
        queried = query(context, workers)
        context = with_groupings(_with_every_class(context, queried))
        rows, settings, target = context.rows, context.request.settings, context.target

        request.progress(f"Growing the {settings.shape}", 0, 0)
        cuts, merits = train(context, rows.fitted, queried.synthetic, settings, workers)
        if settings.min_rows is None and is_blocked(context, cuts, merits):
            upper = fewest_rows(len(rows))
            cuts, merits = train(context, rows.fitted, queried.synthetic, settings, workers, upper)

        request.progress("Counting", 0, 0)
        stops = context.stops(cuts, workers) if context.table else None
        ranges = workers.begin(partial(score_ranges, context, cuts))
        counted = context.counter(cuts.wholes).count(source, stops)

    if strays := _strays(cuts.whole, counted.tallies[-1]):
        if strays.dummies:
            return run(replace(request, merging=False), workers)
        raise GlasstreeError(f"Some rows have a value of {strays.name!r} that its order lacks.")
    tallies = [
        replace(tally, moments=tally.moments and replace(tally.moments, ranges=own))
        for tally, own in zip(counted.tallies, ranges(), strict=True)
    ]
    cuts, tallies = with_enough_rows(cuts, tallies, settings.min_rows)
    rules = opening_cut(cuts, tallies, target, merits)
    labels, place = rows.labels, cuts.place(rules)
    notices += [*queried.notices, *_remarks(context), *target.notices(tallies[0].totals[0])]
    if cause := labels and target.mismatch(labels, context.said):
        notices.append(f"The model's accuracy is not shown. {cause}")
        tallies = [replace(tally, truth=None, truth_sums=None) for tally in tallies]
    elif labels:
        notices += target.remarks_on(labels)
    if labels and (len(tallies) > 1 or context.groupings) and tallies[0].truth is not None:
        known = target.labelled(target.truth(labels)) & (rows.weight > 0)
        tallies = with_overlaps_withheld(
            cuts,
            tallies,
            [s[known] for s in context.stops(cuts)],
            place,
            roomy=bool(context.groupings),
        )
    layout = _layout(context, source, cuts.used)
    shapes, origin = histograms(context, cuts.used), _origin(context, queried, counted, layout)
    surrogate = Surrogate(
        cuts, target, (*tallies,), shapes, origin, (*notices,), queried.permutation, place
    )
    require_something_to_say(context, surrogate, rules)
    surrogate = replace(surrogate, profile=profile(context, surrogate))
    if context.groupings:
        surrogate = _with_breakdowns(context, surrogate, counted)
    return surrogate, rules, context.revised(request=replace(context.request, progress=silent))


def _strays(rules: Rules, tally: Tally) -> Feature | None:
    """A feature for which the whole table has values that its sample gave no sign of."""
    stopped = (beyond_children(rules.shape, tally.rows) > 0) & (rules.lacks >= 0)
    return rules.features[rules.lacks[stopped][0]] if stopped.any() else None


def _with_every_class(context: Context, queried: Queried) -> Context:
    """Synthetic rows may show classes that no real row has."""
    target = context.target
    target = target.including(queried.synthetic.answers) if queried.synthetic else target
    if isinstance(target, Classes) and target.focus is not None:
        return context.revised(target=target.focused(target.focus))
    return context.revised(target=target.named(context.request.class_names))


def _with_breakdowns(context: Context, surrogate: Surrogate, counted: Counted) -> Surrogate:
    stated, origin = queries_for_groups(context), surrogate.origin
    queries = swap_budget(context, stated and stated // len(context.groupings))
    labelled = bool(surrogate.truth_figures)
    found = [
        each._replace(breakdown=examined(context, each, queries))
        for each in break_down(context, surrogate, counted.by_group, labelled=labelled)
    ]
    breakdowns = with_small_groups_withheld(context, surrogate, found)
    asked = sum(b.direct.rows * len(b.groups) for b in breakdowns if b.direct)
    origin = replace(origin, synthetic_rows=origin.synthetic_rows + asked)
    return replace(surrogate, breakdowns=breakdowns, origin=origin)


def _remarks(context: Context) -> list[str]:
    notices = context.holdout.notices(
        context.columns.reading.columns, "Kept together, so that held-out rows are new to the rules"
    )
    if context.rows.stands_for is not None:
        notices.append(
            f"The rules were fitted to a sample of {len(context.rows):,} rows, which also gives "
            "the histograms, blind spots and model errors. The rules' figures count every row."
        )
    if context.request.settings.threshold != 0.5 and context.target.threshold is None:
        notices.append(
            "threshold had no effect: the model gave no probability of one class to cut."
        )
    return notices


def _layout(context: Context, source: Source, used: list[int]) -> Layout:
    """A line may come from the file, from the table, or from just the columns that were kept."""
    table = real_table(context.rows.table)
    typed = source.table.as_typed if source.table else None
    columns = [table.column(name) for name in context.naming.columns(used)]
    known = Layout() if typed is None else typed.layout
    return known.of_rules([source.names, context.columns.kept], columns)


def _origin(context: Context, queried: Queried, counted: Counted, layout: Layout) -> Origin:
    request = context.request
    return Origin(
        model=request.model_title,
        data=request.data_name,
        fingerprint=fingerprint(context.survey.hash_total),
        named_columns=context.rows.table.named,
        synthetic_rows=queried.n_rows,
        settings=request.settings.model_copy(update={"threads": None}),
        version=VERSION,
        groups=request.named("groups"),
        weights=request.named("sample_weight"),
        kinship=context.kinship,
        heldout_fingerprint=fingerprint(counted.heldout_hash_total),
        columns=tuple(context.columns.reading.hashed) if context.naming.merged else (),
        layout=layout,
    )
