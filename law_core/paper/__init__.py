"""The paper's own substrates, with their predictions and the receipt of the frozen run."""
