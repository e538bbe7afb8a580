"""Figures by group: coding rows, counting them, finding proxies, and asking the model."""
