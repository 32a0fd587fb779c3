"""What each row of a table replies to, from a column of texts, of lists of turns, or of parents' ids."""
