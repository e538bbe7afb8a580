"""The workbench: a local web app around the same view."""
