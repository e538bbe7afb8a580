"""The tables that come with glasstree. Their credits are in data/CREDITS.md."""

from pathlib import Path

import pandas as pd
from sklearn.datasets import load_breast_cancer, load_iris

from glasstree.table.files.reading import read_table

# Each table's target column.
EXAMPLES = {
    "adult": "income",
    "breast cancer": "diagnosis",
    "car": "class",
    "iris": "species",
    "penguins": "species",
}


def read_example(name: str) -> pd.DataFrame:
    loader = {"breast cancer": load_breast_cancer, "iris": load_iris}.get(name)
    if loader is None:
        return read_table(Path(__file__).parent / "data" / f"{name}.csv")
    bunch = loader(as_frame=True)
    return pd.DataFrame(bunch.data).assign(**{EXAMPLES[name]: bunch.target_names[bunch.target]})
