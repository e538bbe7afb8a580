"""Review a model's probability of default: its rules, where it is off, and next month's table.

    python examples/review_a_credit_score.py

The applicants are simulated. The self-employed default more often than the model can know.
"""

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier

import glasstree

rng = np.random.default_rng(0)


def applicants(n_rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    X = pd.DataFrame(
        {
            "income": rng.lognormal(10.6, 0.5, n_rows).round(-2),
            "card_use": rng.beta(2, 3, n_rows).round(2),
            "late_payments": rng.poisson(0.5, n_rows),
            "employment": rng.choice(["employed", "retired", "self-employed"], n_rows),
        }
    )
    risk = 3 * X["card_use"] + 0.7 * X["late_payments"] - np.log(X["income"] / 1_200)
    risk += 1.2 * (X["employment"] == "self-employed")
    return X, rng.random(n_rows) < 1 / (1 + np.exp(-risk))


known = ["income", "card_use", "late_payments"]
past, defaulted = applicants(20_000)
model = HistGradientBoostingClassifier(max_depth=3, random_state=0).fit(past[known], defaulted)

X, y = applicants(10_000)
# The rules and segments may also use a column that the model lacks.
ex = glasstree.explain(model, X, y, imitate="score", features=list(X)).prune(rules=6)
print(ex, end="\n\n")

for segment in ex.model_errors().query("residual > 0").itertuples():
    print(f"The model underrates the risk where {segment.description}:", end=" ")
    print(f"it says {segment.model_says:.0%}, and {segment.truth:.0%} default.")

print("\nNext month, a feed sends income by the month:")
later, outcome = applicants(5_000)
print(ex.evaluate(later.assign(income=later["income"] / 12), y=outcome))
