"""The functions behind the commands. `eventb_repair` exports the public ones."""
