"""Review a retrained credit model, and write one file for a committee.

    python examples/review_a_credit_model.py

The model pre-approves applicants whom it expects to earn over $50,000, from the bundled census
table (Becker and Kohavi, 1996).
"""

from importlib.resources import files

from sklearn.ensemble import HistGradientBoostingClassifier

import glasstree

table = glasstree.read_table(files("glasstree.app") / "data" / "adult.csv")
y = table.pop("income").map({">50K": "approve", "<=50K": "refer"})
X = table.drop(columns=["fnlwgt", "education"])
X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))

old = HistGradientBoostingClassifier(random_state=0).fit(X[:4_000], y[:4_000])
new = HistGradientBoostingClassifier(random_state=0).fit(X[:30_000], y[:30_000])
X, y = X[30_000:], y[30_000:]

ex = glasstree.explain(new, X, y, model_name="Pre-approval, retrained", data_name="applicants")
ex = ex.prune(rules=10)

print("Does it lean on age or sex?")
features = ex.features().set_index("feature")
print(features.loc[["age", "sex"], ["model_change", "importance"]].round(3), end="\n\n")

print("Which rules can be quoted?")
for rule in ex.rules().query("verdict == 'reliable'").itertuples():
    print(f"  {rule.prediction} if {rule.rule} (at least {rule.fidelity_low:.0%} of the time)")

print("\nWhat changed after retraining?")
changes = glasstree.compare(old, new, X, model_name="the earlier model (A) against this one (B)")
for segment in changes.changes().itertuples():
    print(f"  {segment.share:.0%} of the changes are where {segment.description}")

ex.to_html("credit-review.html", changes=changes)
print("\nWrote credit-review.html")
