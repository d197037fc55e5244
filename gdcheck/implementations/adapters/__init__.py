"""Other packages in the forms that gdcheck calls. Payoffs pass through untouched, so that faults stay visible."""
