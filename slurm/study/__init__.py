"""A strong and weak scaling study of one mpimr job."""
