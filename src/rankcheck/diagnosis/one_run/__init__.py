"""What one run loses, and to what."""
