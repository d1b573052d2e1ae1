//! Serial memory round trips: how many times, one after another, a wave waits for memory.
//!
//! A load's level is one more than the highest level among the loads that have been waited for
//! when it issues. The code is read once, in layout order, so what a loop repeats counts once.

/// A load that has been issued.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(usize);

struct Load<L> {
    label: L,
    level: u32,
    /// The load whose result had to arrive first.
    after: Option<Ticket>,
}

/// Counts the trips of loads that the caller labels with an `L`.
pub struct Trips<L> {
    loads: Vec<Load<L>>,
    deepest_waited: Option<Ticket>,
}

impl<L> Default for Trips<L> {
    fn default() -> Self {
        Trips { loads: Vec::new(), deepest_waited: None }
    }
}

impl<L: Clone> Trips<L> {
    pub fn issue(&mut self, label: L) -> Ticket {
        let after = self.deepest_waited;
        self.loads.push(Load { label, level: 1 + after.map_or(0, |ticket| self.level(ticket)), after });
        Ticket(self.loads.len() - 1)
    }

    /// Levels never fall from one load to the next, so this stands for a wait on all earlier loads too.
    pub fn wait(&mut self, ticket: Ticket) {
        if self.deepest_waited.is_none_or(|deepest| self.level(deepest) < self.level(ticket)) {
            self.deepest_waited = Some(ticket);
        }
    }

    pub fn level(&self, ticket: Ticket) -> u32 {
        self.loads[ticket.0].level
    }

    pub fn count(&self) -> u32 {
        self.loads.last().map_or(0, |load| load.level)
    }

    /// Every load with its level, in the order of issue.
    pub fn loads(&self) -> impl Iterator<Item = (&L, u32)> {
        self.loads.iter().map(|load| (&load.label, load.level))
    }

    /// One load for each trip, each waited for before the next is issued.
    pub fn chain(&self) -> Vec<L> {
        let last = self.loads.iter().find(|load| load.level == self.count());
        let back = std::iter::successors(last, |load| load.after.map(|ticket| &self.loads[ticket.0]));
        let mut chain: Vec<L> = back.map(|load| load.label.clone()).collect();
        chain.reverse();
        chain
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loads_in_flight_together_share_a_trip() {
        let mut trips = Trips::default();
        let (depth, colour) = (trips.issue("depth"), trips.issue("colour"));
        trips.wait(depth);
        let motion = trips.issue("motion");
        trips.wait(colour);
        trips.issue("normal");
        trips.wait(motion);
        trips.issue("history");
        assert_eq!((trips.count(), trips.chain()), (3, vec!["depth", "motion", "history"]));
    }
}
