import pytest
import torch

from feedwarden_training import loop


def trained(checkpoint, stop_at=None):
    torch.manual_seed(0)
    network, inputs, seen = torch.nn.Linear(4, 1), torch.randn(10, 3, 4), []

    def loss_of(batch):
        if batch == stop_at:
            raise KeyboardInterrupt
        seen.append(batch)
        return network(torch.dropout(inputs[batch], 0.5, True)).float().square().mean()

    loop.fit(network, [torch.optim.AdamW(network.parameters())], range(10), loss_of, checkpoint)
    return network.weight.tolist(), seen


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    whole, _ = trained(tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        trained(tmp_path / "parts", stop_at=6)
    assert trained(tmp_path / "parts") == (whole, [6, 7, 8, 9])
