"""Check a model that was never given sex or race, and write one file for a committee.

    python examples/check_fairness.py

The model pre-approves applicants whom it expects to earn over $50,000, from the bundled census
table (Becker and Kohavi, 1996).
"""

from importlib.resources import files

from sklearn.ensemble import HistGradientBoostingClassifier

import glasstree

table = glasstree.read_table(files("glasstree.app") / "data" / "adult.csv")
table = table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "category"))
y = table.pop("income")
inputs = ["age", "education-num", "occupation", "relationship", "capital-gain", "hours-per-week"]
model = HistGradientBoostingClassifier(random_state=0).fit(table[inputs][:30_000], y[:30_000])

ex = glasstree.explain(
    model, table[30_000:], y[30_000:], by=["sex", "race"], class_names=["refer", "approve"]
).prune(rules=8)

print(ex.by("sex"), end="\n\n")
low = ex.by("race").groups.query("ratio_high < 0.8")
print(f"Surely approved under four fifths as often as the highest group: {list(low['group'])}")

ex.to_html("fairness.html")
print("Wrote fairness.html")
