"""From an answer that is off to a verdict, its cause and a small witness."""
