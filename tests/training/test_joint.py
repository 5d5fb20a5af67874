import pytest
import torch

from eigen_ray.training.loop import Trainer, Worker
from tests.support.backbones import tiny_settings


@pytest.fixture
def trainer(shop, backbone):
    return Trainer(shop.corpus(), tiny_settings(backbone, batch_size=6), Worker())


def gradients(model, loss):
    """The size of the gradient that reaches the tagger's encoder, and the aggregator."""
    model.zero_grad()
    loss.backward(retain_graph=True)
    return [
        sum(float(p.grad.abs().sum()) for p in part.parameters() if p.grad is not None)
        for part in (model.tagger.encoder, model.aggregator)
    ]


def test_unlabelled_documents_alone_give_both_models_a_gradient(trainer):
    unlabelled = [example for example in trainer.batches[0] if example.allowed is None]
    terms = trainer.model.terms(unlabelled)
    assert len(unlabelled) == 4
    assert terms["labels"] == 0
    assert min(gradients(trainer.model, terms["agreement"])) > 1e-3


def test_each_of_the_four_terms_reaches_the_models_that_it_should(trainer):
    with torch.no_grad():
        trainer.model.aggregator.theta += 0.5 * trainer.model.aggregator.votes_for
    terms = trainer.model.terms(trainer.batches[0])
    reached = {
        name: [g > 0 for g in gradients(trainer.model, term)] for name, term in terms.items()
    }
    assert reached == {
        "labels": [True, False],
        "likelihood": [False, True],
        "agreement": [True, True],
        "guide": [False, True],
    }


@pytest.mark.parametrize("workers", [2, 4])
def test_the_workers_parts_average_to_the_whole_loss(trainer, workers):
    batch = trainer.batches[3]
    parts = [trainer.model(batch, rank, workers) for rank in range(workers)]
    torch.testing.assert_close(torch.stack(parts).mean(), trainer.model(batch))


def test_rules_do_not_push_against_a_field_that_they_do_not_cover(trainer):
    unlabelled = [example for example in trainer.batches[0] if example.allowed is None]
    head = trainer.model.tagger.head
    with torch.no_grad():
        head.weight.zero_()
        head.bias.zero_()
    trainer.model.terms(unlabelled)["agreement"].backward()
    no_field, clerk, _, date, *_ = head.bias.grad
    assert clerk == pytest.approx(float(no_field))
    assert date > no_field
