"""Writes a Llama of two layers, all zeros, for llama.cpp. Usage: tiny_llama.py FILE.gguf"""
import sys

import gguf
import numpy

LAYERS, WIDTH, HIDDEN, HEADS, WORDS = 2, 256, 512, 4, 512
MATRICES = {"attn_q": (WIDTH, WIDTH), "attn_k": (WIDTH, WIDTH), "attn_v": (WIDTH, WIDTH),
            "attn_output": (WIDTH, WIDTH), "ffn_gate": (HIDDEN, WIDTH), "ffn_up": (HIDDEN, WIDTH),
            "ffn_down": (WIDTH, HIDDEN)}

writer = gguf.GGUFWriter(sys.argv[1], "llama")
writer.add_context_length(1024)
writer.add_block_count(LAYERS)
writer.add_embedding_length(WIDTH)
writer.add_feed_forward_length(HIDDEN)
writer.add_head_count(HEADS)
writer.add_layer_norm_rms_eps(1e-5)
writer.add_vocab_size(WORDS)
writer.add_tokenizer_model("no_vocab")
for name in "token_embd", "output":
    writer.add_tensor(f"{name}.weight", numpy.zeros((WORDS, WIDTH), numpy.float16))
writer.add_tensor("output_norm.weight", numpy.zeros(WIDTH, numpy.float32))
for layer in range(LAYERS):
    for name, shape in MATRICES.items():
        writer.add_tensor(f"blk.{layer}.{name}.weight", numpy.zeros(shape, numpy.float16))
    for name in "attn_norm", "ffn_norm":
        writer.add_tensor(f"blk.{layer}.{name}.weight", numpy.zeros(WIDTH, numpy.float32))
writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
