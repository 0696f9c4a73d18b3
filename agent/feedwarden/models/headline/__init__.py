"""Political polarity of headlines, with the translator and COMET that supply its knowledge."""
