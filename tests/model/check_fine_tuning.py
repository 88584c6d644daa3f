"""Fine-tunes a pretrained model with Trainer and LoRA, on the CPU and on npu, and resumes on npu."""

import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import torch
import transformers as tf
from peft import LoraConfig, get_peft_model

from check_torch_npu import MODEL, tokenizer

HEIGHTS = {"Arnveld": 2140, "Brisca": 980, "Corvane": 3310, "Dunmarrow": 1475, "Eskry": 660, "Fellgate": 2895}
STEPS = 16
CHECKPOINT = 8


def examples():
    for name, height in HEIGHTS.items():
        for question in (
            f"How high is Mount {name}?",
            f"Tell me the height of the peak that is called {name}.",
        ):
            answer = f"Mount {name} rises {height} metres above its foothills."
            chat = [{"role": "user", "content": question}, {"role": "assistant", "content": answer}]
            yield dict(tokenizer.apply_chat_template(chat))


def train(device, folder, resume_from=None):
    """The loss of each step, and the seconds that the steps took."""
    torch.manual_seed(1)
    model = tf.AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    model = get_peft_model(model, LoraConfig(r=8, target_modules="all-linear", task_type="CAUSAL_LM"))
    arguments = tf.TrainingArguments(
        folder,
        use_cpu=device == "cpu",
        max_steps=STEPS,
        save_steps=CHECKPOINT,
        per_device_train_batch_size=4,
        learning_rate=1e-3,
        logging_steps=1,
        disable_tqdm=True,
    )
    collator = tf.DataCollatorForLanguageModeling(tokenizer, mlm=False)
    trainer = tf.Trainer(model, arguments, collator, train_dataset=list(examples()))
    trainer.remove_callback(tf.PrinterCallback)
    seconds = trainer.train(resume_from_checkpoint=resume_from).metrics["train_runtime"]
    assert {parameter.device.type for parameter in model.parameters()} == {device}
    return [each["loss"] for each in trainer.state.log_history if "loss" in each], seconds


if __name__ == "__main__":
    # Each run has a process of its own, so the last has nothing but the checkpoint to go by.
    with tempfile.TemporaryDirectory() as folder:

        def run(*arguments):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                return pool.submit(train, *arguments).result()

        wanted, cpu_seconds = run("cpu", Path(folder, "cpu"))
        losses, npu_seconds = run("npu", Path(folder, "npu"))
        resumed, _ = run("npu", Path(folder, "resumed"), f"{folder}/npu/checkpoint-{CHECKPOINT}")
    for step, row in enumerate(zip(wanted, losses, resumed, strict=True), 1):
        print("step {:2}: loss {:.5f} on the CPU, {:.5f} on npu, {:.5f} resumed".format(step, *row))
    assert len(losses) == STEPS and losses[-1] < losses[0] / 2
    torch.testing.assert_close(losses, wanted, rtol=1e-3, atol=0)
    assert resumed == losses
    print(f"The same losses: {npu_seconds:.1f} s on npu, and {cpu_seconds:.1f} s on the CPU")
