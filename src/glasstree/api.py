"""The functions that make an `Explanation`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

from glasstree.errors import GlasstreeError
from glasstree.explanation import Explanation
from glasstree.export.files import FilePath
from glasstree.export.saved import read_saved
from glasstree.progress import Progress, on_standard_error
from glasstree.settings import Settings
from glasstree.workers import Workers

if TYPE_CHECKING:
    from glasstree.pipeline.request import Request


def explain(
    model: Any,
    X: Any,
    y: Any = None,
    *,
    shape: Literal["tree", "list"] | None = None,
    max_rules: int | None = 256,
    max_conditions: int = 4,
    max_depth: int | None = None,
    min_rows: int | None = None,
    holdout: float = 0.2,
    queries: int | None = None,
    search: Literal["thorough", "greedy"] = "thorough",
    seed: int = 0,
    groups: Any = None,
    sample_weight: Any = None,
    by: Any = (),
    features: Iterable[str | int] | None = None,
    threshold: float = 0.5,
    imitate: Literal["class", "score"] | None = None,
    focus: Any = None,
    miss_cost: float | None = None,
    tolerance: float | None = None,
    class_names: Mapping[Any, str] | Iterable[str] | None = None,
    dictionary: Mapping[Any, Any] | FilePath | None = None,
    feature_names: Sequence[str] | None = None,
    drop: Iterable[str] = (),
    level: float = 0.9,
    min_category_rows: int = 10,
    model_name: str | None = None,
    data_name: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Explanation:
    """Fit readable rules to a model's answers, and measure how far they can be trusted.

    Args:
        model: A fitted model or pipeline, a function of rows, or its predictions: as an
            array, or as the name of a column of `X`.
        X: The table as the model takes it. Use rows that the model was not trained on. A Parquet
            path, a polars LazyFrame or a Dask DataFrame is streamed.
        y: The true labels, or their column. They only add the model's own accuracy or errors.
        shape: "tree", or "list" for rules that are read from the top until one holds. By default
            a tree, or a list if a class is in focus.
        max_rules: The most rules in the whole tree, or None for no limit. A list has 64 at most.
        max_conditions: The most conditions in a rule of a list, up to 16.
        max_depth: The most splits above any rule.
        min_rows: The fewest real fitted rows in any rule.
        holdout: The share of rows that is kept from the rules to measure its fidelity.
        queries: How many synthetic rows are put to the model. By default 120,000, fewer for a
            long or wide table, and none for an endpoint.
        search: "thorough" grows the rules and then improves them; "greedy" only grows them.
        seed: The same input and seed give the same rules.
        groups: A column's name, or a value for each row. Each of four or more is held out whole.
        sample_weight: A column's name, or a weight for each row. Counts stay counts of rows, and
            every share and fidelity is weighted.
        by: Columns, or a mapping of names to a value for each row, to break the figures down by.
            The model need not take them. Each gets a place in the page and the saved file.
        features: The columns that rules may use. The model still gets its own. It is an error if
            it takes none of them, and they tell nothing.
        threshold: A probability above this counts as the positive class.
        imitate: "class", or "score" for a regressor's value or a classifier's probability. By
            default labels and probabilities give classes, and other numbers a score.
        focus: The class that matters. Every rule then describes it, and they are fitted for
            precision and recall. With imitate="score" it is the class whose probability is the
            score; of two, by default the second.
        miss_cost: With focus, how many false flags one missed row is worth. By default the rules
            are fitted for F1.
        tolerance: A rule matches a score that is within this of its value. By default a short
            number near half the score's standard deviation.
        class_names: Names to show, in the classes' order or as a mapping from label to name.
        dictionary: The reader's words, as a mapping or the path of a TOML file. For each column:
            its `label`, `unit`, `special` values, named `values` and `order`.
        feature_names: Names for the columns of an array.
        drop: Columns of `X` that neither the model nor the rules get.
        level: The fidelity that a rule must surely reach to be called reliable.
        min_category_rows: A value that fewer units have is never named. A unit is a row with
            its copies, a group, or a run of rows in a series.
        model_name: What the page calls the model.
        data_name: What the page calls the table.
        threads: How many threads to use; all cores by default.
        progress: Called with a stage's name, the steps done and their total, or with no name
            just to let it stop the run by raising. By default a slow run shows a bar.
    """
    return _explained(**locals())


def compare(model_a: Any, model_b: Any, X: Any, **options: Any) -> Explanation:
    """Rules for where two models disagree, and which way. `options` are those of `explain`.

    Either model may be given as its predictions. The classes are "agree" and, for each way of
    differing, a text such as "A: no, B: yes". For scores, the rules imitate B's less A's.
    """
    from glasstree.analysis.compare import difference
    from glasstree.pipeline.request import as_list
    from glasstree.table.as_typed import without_spellings
    from glasstree.target.outputs import Output

    stored = [model for model in (model_a, model_b) if isinstance(model, str)]
    options["drop"] = [*as_list(options.get("drop")), *stored]
    a, b = (_request(model, X, **options | {"model_name": None}) for model in (model_a, model_b))
    name = options.pop("model_name", None) or f"A ({a.model_title}) against B ({b.model_title})"
    # Each model has its own spelling of a file's cells by now.
    (both, classes), X = difference(a, b), without_spellings(X)
    if classes and (names := options.get("class_names")) is not None:
        names = names if isinstance(names, Mapping) else [*names]
        # They may be for the two models' own classes, as for `explain`.
        own = (
            classes.numbers(names).max(initial=-1) >= 0
            if isinstance(names, Mapping)
            else len(names) == len(classes)
        )
        options["class_names"] = classes.named(names) if own else names
    if isinstance(both, Output):
        both, options["imitate"], options["focus"] = both.values, "score", None
    return _explained(both, X, model_name=name, comparison=True, **options)


def load(path: FilePath) -> Explanation:
    """Read a file written by `Explanation.save`."""
    surrogate, rules, findings = read_saved(path)
    return Explanation(surrogate, rules, None, findings)


def _explained(model: Any, X: Any, progress: Progress | None = None, **options: Any) -> Explanation:
    # Imported here, so that reading a saved file does not wait for the compiler to load.
    from glasstree.fit.compiling import announce, on_compiling
    from glasstree.pipeline.run import run

    request = _request(model, X, **options)
    with (
        on_compiling(announce),
        on_standard_error() as bar,
        Workers(request.settings.threads, lambda: progress("", 0, 0) if progress else None) as pool,
    ):
        return Explanation(*run(replace(request, progress=progress or bar), pool))


def _request(model: Any, X: Any, progress: Progress | None = None, **options: Any) -> "Request":
    from glasstree.pipeline.request import ROLES, Request, by_roles

    if model is None:
        raise GlasstreeError("model must be a fitted model, a function or predictions, not None.")
    chosen = {name: options.pop(name) for name in Settings.model_fields if name in options}
    by_row = {role: options.pop(role, None) for role in ROLES} | by_roles(options.pop("by", ()))
    return Request.of(model, X, Settings.checked(**chosen), by_row, **options)
