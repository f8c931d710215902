"""What follows from the draws."""
