"""Making sense of an orbit that another program saved: its table, its columns and its printed digits."""
