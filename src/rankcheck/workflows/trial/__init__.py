"""Try a mapping on a scratch index, before anything is deployed."""
