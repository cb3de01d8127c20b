"""Did a change make search worse? Pure functions of two runs."""
