"""Describe whom a fraud model flags, and notice the month in which it stops.

    python examples/watch_a_fraud_model.py

The payments are simulated, and about one in seventy is a fraud.
"""

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier

import glasstree

rng = np.random.default_rng(0)


def payments(n_rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    X = pd.DataFrame(
        {
            "amount": rng.lognormal(3.8, 1.1, n_rows).round(2),
            "hour": rng.integers(24, size=n_rows),
            "card_age_days": rng.exponential(500, n_rows).round(),
            "abroad": rng.random(n_rows) < 0.12,
        }
    )
    at_night = (X["hour"] < 5) & (X["amount"] > 250)
    new_card = X["abroad"] & (X["card_age_days"] < 45) & (X["amount"] > 60)
    fraud = rng.random(n_rows) < np.where(at_night | new_card, 0.85, 0.001)
    return X, np.where(fraud, "fraud", "fine")


model = HistGradientBoostingClassifier(learning_rate=0.05, random_state=0).fit(*payments(40_000))

# "Always fine" matches the model on 98% of rows, so the rules are fitted for the rare class.
ex = glasstree.explain(model, *payments(20_000), focus="fraud")
print(ex)

X, y = payments(20_000)
broken = X.assign(amount=X["amount"] / 100)
for month, table in [("An ordinary month", X), ("Amounts arrive in hundreds", broken)]:
    result = ex.evaluate(table, y=y)
    print(f"\n{month}. Shifted: {result.shifted}\n{result}")
