from dataclasses import replace

import eigen_ray
from eigen_ray.labelling.picking import Profile, pick
from tests.support.pages import document

LAYOUTS = {
    "a": "Acme Tools\nInvoice number {n}\nAmount due  {n}.00",
    "b": "Bolt Bakery   Receipt\nLoaves   {n}.00\nThank you",
    "c": "Statement for {n}\nCity Water Board\nBalance carried {n}.00",
}


def profiles(**counts):
    extractor = eigen_ray.load("form")
    return [
        Profile.of(document(LAYOUTS[name].format(n=n), id=f"{name}{n}"), extractor)
        for name, count in counts.items()
        for n in range(count)
    ]


def layouts(ids):
    return [id[0] for id in ids]


def test_each_layout_comes_once_and_the_commonest_first():
    assert layouts(pick(profiles(a=3, b=20, c=8), [], 3)) == ["b", "c", "a"]


def test_a_labelled_layout_waits():
    first, *pool = profiles(b=20, a=3, c=8)
    assert layouts(pick(pool, [first], 2)) == ["c", "a"]


def test_doubt_outweighs_numbers():
    pool = [replace(p, doubt=0.9 * (p.id[0] == "a")) for p in profiles(a=3, b=20)]
    assert layouts(pick(pool, [], 1)) == ["a"]


def test_a_blank_document_is_never_picked_and_none_twice():
    blank = Profile.failed(document("x", id="blank"), None)
    assert sorted(pick([blank, *profiles(a=3)], [], 9)) == ["a0", "a1", "a2"]
