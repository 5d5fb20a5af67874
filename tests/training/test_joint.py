import pytest
import torch

from eigen_ray.training.tagging import TaggerCourse
from tests.support.backbones import tiny_settings


@pytest.fixture
def domain(shop, backbone):
    return TaggerCourse(shop.stage(tiny_settings(backbone, batch_size=6))).domains[0]


def gradients(model, loss):
    """The size of the gradient that reaches the tagger's encoder, and the aggregator."""
    model.zero_grad()
    loss.backward(retain_graph=True)
    return [
        sum(float(p.grad.abs().sum()) for p in part.parameters() if p.grad is not None)
        for part in (model.tagger.encoder, model.aggregator)
    ]


def test_unlabelled_documents_alone_give_both_models_a_gradient(domain):
    unlabelled = [example for example in domain.batches[0] if example.allowed is None]
    terms = domain.model.terms(unlabelled)
    assert len(unlabelled) == 4
    assert terms["labels"] == 0
    assert min(gradients(domain.model, terms["agreement"])) > 1e-3


def test_each_of_the_four_terms_reaches_the_models_that_it_should(domain):
    with torch.no_grad():
        domain.model.aggregator.theta += 0.5 * domain.model.aggregator.votes_for
    terms = domain.model.terms(domain.batches[0])
    reached = {name: [g > 0 for g in gradients(domain.model, term)] for name, term in terms.items()}
    assert reached == {
        "labels": [True, False],
        "likelihood": [False, True],
        "agreement": [True, True],
        "guide": [False, True],
    }


@pytest.mark.parametrize("workers", [2, 4])
def test_the_workers_parts_average_to_the_whole_loss(domain, workers):
    batch = domain.batches[3]
    parts = [domain.model(batch, rank, workers) for rank in range(workers)]
    torch.testing.assert_close(torch.stack(parts).mean(), domain.model(batch))


def test_the_tagger_is_never_taught_a_field_other_than_the_one_voted_for(domain):
    """Here the aggregator has come to believe that the rule for totals marks clerks."""
    (example, *_) = (e for e in domain.taught if e.allowed is None)
    total = example[example.voted[:, 3]]
    head, theta = domain.model.tagger.head, domain.model.aggregator.theta
    with torch.no_grad():
        theta[1, 0], theta[3, 0] = 9, 0
        head.weight.zero_()
        head.bias.zero_()
    domain.model.terms([total])["agreement"].backward()
    assert head.bias.grad.argmin() in (5, 6)


def test_rules_do_not_push_against_a_field_that_they_do_not_cover(domain):
    unlabelled = [example for example in domain.batches[0] if example.allowed is None]
    head = domain.model.tagger.head
    with torch.no_grad():
        head.weight.zero_()
        head.bias.zero_()
    silent = [example[~example.voted.any(axis=1)] for example in unlabelled]
    domain.model.terms(silent)["agreement"].backward()
    no_field, clerk, _, date, *_ = head.bias.grad
    assert clerk == pytest.approx(float(no_field))
    assert date > no_field
