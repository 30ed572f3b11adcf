"""The parts from which adversarial substrates are composed."""
