"""What each free name may stand for in a small instance."""
