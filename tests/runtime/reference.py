"""The rules of a clock in plain numpy, slow and obvious. The runtime is held to this bit for bit."""

import hashlib
import unicodedata
from functools import cache

import numpy as np


@cache
def draws(key, modulus, count):
    words = np.frombuffer(hashlib.shake_256(key.encode()).digest(4 * 40 * (count + 10)), "<u4")
    return list(dict.fromkeys((words % modulus).tolist()))[:count]


def mask(seed, name, n, m):
    return draws(f"{seed}:mask:{unicodedata.normalize('NFC', name)}", n, m)


def thin(z, m, seed, options):
    n, active = len(z), np.flatnonzero(z)
    shifts = 1 + np.array(draws(f"{seed}:thin:{options['level']}", n - 1, n - 1))
    strings = {i: (z[(i - shifts) % n] ^ (options["thinning"] == "additive")).tobytes() for i in active}
    kept = np.zeros(n, bool)
    kept[sorted(active, key=lambda i: (strings[i], i))[:m]] = True
    return kept


def recall(w, q, forced, inhibited, m, options):
    """The next output and the threshold."""
    out, room = forced.copy(), m - forced.sum()
    sums = np.where(forced | inhibited, 0, w[q].sum(axis=0))
    if options["regulator"] == "fixed":
        return out | (sums >= options["threshold"]), options["threshold"]
    if room <= 0:
        return out, 0
    if options["regulator"] == "nearest":
        t = min(range(sums.max() + 1, 0, -1), key=lambda t: abs((sums >= t).sum() - room))
        return out | (sums >= t), t
    t = max(np.sort(sums)[::-1][room - 1], 1)
    out |= sums > t
    tied = np.flatnonzero(sums == t)
    order = sorted(tied, key=lambda i: (not w[tied[0], i], not q[i], i))
    out[order[: m - out.sum()]] = True
    return out, t


def splitmix(value):
    value = np.atleast_1d(np.asarray(value, np.uint64)) + np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


def lucky_pairs(seed, key, clock, n, probability):
    salt = np.frombuffer(hashlib.shake_256(f"{seed}:learn:{key}".encode()).digest(8), "<u8")
    numbers = np.arange(n, dtype=np.uint64)
    pairs = (numbers[:, None] << np.uint64(32)) | numbers
    return (splitmix(splitmix(salt ^ splitmix(clock)) ^ pairs) >> np.uint64(11)) < round(probability * 2**53)


class Reference:
    def __init__(self, project):
        self.project, self.n, self.m, self.clock = project, project.neurons, project.assembly, 0
        self.q = {node.id: np.zeros(self.n, bool) for node in project.nodes}
        self.w = {node.id: np.zeros((self.n, self.n), int) for node in project.nodes}
        self.thresholds = dict.fromkeys(self.q, 0)

    def tick(self, actions):
        """Each action is (verb, node ID or link, argument)."""
        self.clock += 1
        n, seed, q = self.n, self.project.seed, self.q
        excited = {node: np.zeros(n, bool) for node in q}
        inhibited = {node: np.zeros(n, bool) for node in q}
        for node in self.project.nodes:
            if node.kind.name == "coder":
                q[node.id] = np.zeros(n, bool)
        for verb, node, argument in actions:
            if verb == "present":
                q[node][mask(seed, argument, n, self.m)] = True
            elif verb == "force":
                excited[node][argument] = True
            elif verb == "suppress":
                inhibited[node][argument] = True
            elif verb == "reset":
                inhibited[node][:] = True
            elif verb == "forget":
                self.w[node][:] = 0
            elif verb == "learn":
                lucky = lucky_pairs(seed, self.project.node(node).key, self.clock, n, abs(argument))
                most = 255 if self.project.node(node).options.get("synapses") == "counting" else 1
                step = (np.outer(q[node], q[node]) & lucky) * (1 if argument > 0 else -1)
                self.w[node] = np.clip(self.w[node] + step, 0, most)
        for link in self.project.links:
            if link.open == "always" or ("open", link, None) in actions:
                inbox = excited if link.effect == "excite" else inhibited
                inbox[link.target] |= np.roll(q[link.source], n // 2 if link.shift == "cross" else link.shift)
        self.q = {
            node.id: self.respond(node, excited[node.id], inhibited[node.id], actions)
            for node in self.project.nodes
        }

    def respond(self, node, excited, inhibited, actions):
        q, kind, options = self.q[node.id], node.kind.name, node.all_options()
        told = {verb: argument for verb, place, argument in actions if place == node.id}
        m = told.get("limit") or options.get("assembly") or self.m
        self.thresholds[node.id] = 0
        if kind == "coder":
            return q
        if kind == "buffer" or "hold" in told:
            kept = (q | excited) & ~inhibited
            return thin(kept, m, self.project.seed, options) if "normalize" in told else kept
        if kind == "difference" or "reset" in told:
            return excited & ~inhibited
        out, self.thresholds[node.id] = recall(
            self.w[node.id], q, excited & ~inhibited, inhibited, m, options
        )
        return out
