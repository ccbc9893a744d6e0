"""A random language model of a few thousand parameters, whose tokens are letters."""

import string

ODD_TOKENS = ["\x1b[31m", "[b]", "</script>", "=1+1", "\u2029", "\n"]


def build(folder, kind="llama"):
    import torch
    import transformers
    from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers

    letters = ["<end>", "?", *string.ascii_lowercase, *string.digits, *" +:.,", *ODD_TOKENS]
    inner = Tokenizer(models.WordLevel({each: i for i, each in enumerate(letters)}, "?"))
    inner.pre_tokenizer = pre_tokenizers.Split(Regex("."), "isolated")
    inner.decoder = decoders.Fuse()
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=inner, eos_token="<end>", pad_token="<end>"
    )
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=len(letters),
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=3,
        num_attention_heads=2,
        max_position_embeddings=64,
        initializer_range=0.2,
        bos_token_id=0,
        eos_token_id=0,
    )
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def vowels(prompt, answer):
    return sum(letter in "aeiou" for letter in answer) / 4


def task(model, **more):
    return {"env": "text", "model": model, "prompts": PROMPTS, "reward": vowels, "tokens": 6} | more


PROMPTS = ["a", "the cat", "one, two", "so:"]
