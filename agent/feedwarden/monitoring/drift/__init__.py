"""Notice when labels, scores or languages depart from the deployment's own recent traffic."""
