"""The `_rank_eval` wire format as Pydantic models. Nothing here does input or output."""
