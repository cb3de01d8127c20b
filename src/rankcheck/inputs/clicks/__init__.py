"""Judgments from click logs. No message quotes a cell of a log, because it might be a session or user id."""
