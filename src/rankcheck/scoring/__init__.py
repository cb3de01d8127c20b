"""The local reference: judge the hits once, then a few lines per metric. Nothing here does input or output."""
