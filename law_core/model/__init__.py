"""What is measured: a substrate, its population, and the cells of shadows that are drawn from it."""
