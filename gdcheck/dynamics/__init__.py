"""The dynamics and the games' payoffs, written as in the papers. No solver."""
