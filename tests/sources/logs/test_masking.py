import psutil

from headwater.sources.logs.masking import with_masks


def test_no_batch_is_lost_with_the_worker():
    others = set(psutil.Process().children())

    def batches():
        for number in range(8):
            if number == 4:
                (worker,) = set(psutil.Process().children()) - others
                worker.kill()
            # A lone surrogate cannot be sent.
            yield number, [f"SELECT c{number}, 'x'", "SELECT '\ud800" if number == 1 else "SELECT '"]

    assert list(with_masks(batches(), "postgres")) == [(n, [f"SELECT c{n}, '?'", None]) for n in range(8)]
    assert set(psutil.Process().children()) <= others
