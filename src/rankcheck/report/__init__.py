"""Runs, comparisons and histories for people and their tools: one view model, and one module per format."""
