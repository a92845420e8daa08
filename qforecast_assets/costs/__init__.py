"""What a run would cost, worked out before anything is sent."""
