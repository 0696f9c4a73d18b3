import numpy as np
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import BertConfig, BertModel

from feedwarden.models.contract import Hardware
from feedwarden.models.text.encoder import TextEncoder
from feedwarden.models.text.encoder_export import write_stages

WORDS = list("abcdefgh")


def exported(folder, precision):
    torch.manual_seed(0)
    sizes = {"hidden_size": 128, "intermediate_size": 256, "num_attention_heads": 4}
    config = BertConfig(vocab_size=8, num_hidden_layers=2, attn_implementation="eager", **sizes)
    network = BertModel(config)
    for name, each in network.named_parameters():
        torch.nn.init.normal_(each, float("LayerNorm.weight" in name), 0.1)
    tokenizer = Tokenizer(models.WordLevel({word: at for at, word in enumerate(WORDS)}))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    folder.mkdir()
    tokenizer.save(str(folder / "tokenizer.json"))
    np.save(folder / "tokens.npy", network.get_input_embeddings().weight.detach().numpy())
    write_stages(folder, network, [1], precision)
    return TextEncoder(folder, Hardware())


def test_int8_with_padding_is_close_to_full_precision_without_it(tmp_path):
    fast, full = (exported(tmp_path / each, each) for each in ("int8", "fp32"))
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(WORDS, count)) for count in range(1, 40)]
    wanted = np.concatenate([full.encode([text]) for text in texts])
    errors = np.linalg.norm(fast.encode(texts) - wanted, axis=1) / np.linalg.norm(wanted, axis=1)
    assert 0 < errors.max() < 0.05
