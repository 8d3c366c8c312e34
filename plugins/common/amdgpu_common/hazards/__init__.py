"""The mechanisms from which the generations declare their hazards. Only a run that checks code imports them."""
