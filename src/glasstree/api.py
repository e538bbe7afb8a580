"""The functions that make an `Explanation`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from glasstree.explanation import Explanation
from glasstree.export.files import FilePath
from glasstree.export.saved import read_saved
from glasstree.pipeline.progress import Progress, on_standard_error
from glasstree.pipeline.settings import Settings
from glasstree.table.parts import is_streamed
from glasstree.workers import Workers


def explain(
    model: Any,
    X: Any,
    y: Any = None,
    *,
    max_rules: int | None = 256,
    max_depth: int | None = None,
    holdout: float = 0.2,
    queries: int | None = None,
    search: Literal["thorough", "greedy"] = "thorough",
    seed: int = 0,
    groups: Any = None,
    features: Iterable[str | int] | None = None,
    threshold: float = 0.5,
    class_names: Mapping[Any, str] | Iterable[str] | None = None,
    feature_names: Sequence[str] | None = None,
    drop: Iterable[str] = (),
    level: float = 0.9,
    min_category_rows: int = 10,
    model_name: str | None = None,
    data_name: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Explanation:
    """Fit readable rules to a classifier's answers, and measure how far they can be trusted.

    Args:
        model: A fitted classifier or pipeline, a function of rows, or its predictions: as an
            array, or as the name of a column of `X`.
        X: The table as the model takes it. Use rows that the model was not trained on. A Parquet
            path, a polars LazyFrame or a Dask DataFrame is streamed.
        y: The true labels, or their column. They only add the model's own accuracy.
        max_rules: The most rules in the whole tree, or None for no limit.
        max_depth: The most splits above any rule.
        holdout: The share of rows that is kept from the tree to measure its fidelity.
        queries: How many synthetic rows are put to the model. By default 120,000, fewer for a
            long or wide table, and none for an endpoint.
        search: "thorough" grows the tree and then improves its splits; "greedy" only grows it.
        seed: The same input and seed give the same tree.
        groups: A column's name, or a value for each row. A group is held out whole or not at all.
        features: The columns that rules may use. The model still gets all of them.
        threshold: A probability above this counts as the positive class.
        class_names: Names to show, in the classes' order or as a mapping from label to name.
        feature_names: Names for the columns of an array.
        drop: Columns of `X` that neither the model nor the rules get.
        level: The fidelity that a rule must surely reach to be called reliable.
        min_category_rows: A category in fewer fitted rows than this is never named.
        model_name: What the page calls the model.
        data_name: What the page calls the table.
        threads: How many threads to use; all cores by default.
        progress: Called with a stage's name, the steps done and their total, or with no name
            just to let it stop the run by raising. By default a slow run shows a bar.
    """
    # Imported here, so that reading a saved file does not wait for the compiler to load.
    from glasstree.pipeline.job import Job
    from glasstree.pipeline.run import run
    from glasstree.pipeline.streaming.run import run_streamed

    settings = Settings.checked(
        max_rules=max_rules,
        max_depth=max_depth,
        holdout=holdout,
        queries=queries,
        search=search,
        seed=seed,
        threshold=threshold,
        level=level,
        min_category_rows=min_category_rows,
        threads=threads,
    )
    with (
        on_standard_error() as bar,
        Workers(settings.threads, lambda: progress("", 0, 0) if progress else None) as workers,
    ):
        job = Job(
            model,
            X,
            settings,
            y=y,
            groups=groups,
            drop=_column_names(drop),
            features=features,
            class_names=class_names,
            feature_names=feature_names,
            model_name=model_name,
            data_name=data_name,
            progress=progress or bar,
        )
        return Explanation(*(run_streamed if is_streamed(X) else run)(job, workers))


def compare(model_a: Any, model_b: Any, X: Any, **options: Any) -> Explanation:
    """Rules for where two models disagree, and which way. `options` are those of `explain`.

    Either model may be given as its predictions. The classes are "agree" and, for each way of
    differing, a text such as "A: no, B: yes".
    """
    from glasstree.analysis.comparing import difference
    from glasstree.pipeline.job import Job

    settings = Settings.checked(threshold=options.pop("threshold", 0.5))
    job = Job(None, X, settings, drop=_column_names(options.get("drop", ())))
    model, name = difference(model_a, model_b, job)
    options.setdefault("model_name", name)
    return explain(model, X, **options)


def load(path: FilePath) -> Explanation:
    """Read a file written by `Explanation.save`."""
    surrogate, cut, findings = read_saved(path)
    return Explanation(surrogate, cut, None, findings)


def _column_names(given: Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)
