"""From a request to a surrogate. `run.py` lists the steps."""
