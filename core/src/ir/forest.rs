//! Trees of numbers that are climbed in logarithmic time, by the skew-binary shortcuts of Myers's "An Applicative
//! Random-Access Stack" (1983). A node's ancestors have lower numbers than it has.

pub struct Forest(Vec<Node>);

#[derive(Clone, Copy)]
struct Node {
    parent: u32,
    /// An ancestor further up.
    shortcut: u32,
    depth: u32,
}

impl Forest {
    /// Each node starts as a root, which is its own parent.
    pub fn new(nodes: usize) -> Forest {
        Forest((0..nodes as u32).map(|node| Node { parent: node, shortcut: node, depth: 0 }).collect())
    }

    fn node(&self, node: u32) -> Node {
        self.0[node as usize]
    }

    /// The shortcuts of any nodes below `node` are then out of date, until they are attached again in order.
    pub fn attach(&mut self, node: u32, parent: u32) {
        let Node { shortcut, depth, .. } = self.node(parent);
        let first = self.node(shortcut);
        let are_even = depth - first.depth == first.depth - self.node(first.shortcut).depth;
        self.0[node as usize] =
            Node { parent, shortcut: if are_even { first.shortcut } else { parent }, depth: depth + 1 };
    }

    pub fn parent(&self, node: u32) -> u32 {
        self.node(node).parent
    }

    /// The furthest of `node` and its ancestors that is not below `floor`.
    pub fn climb(&self, mut node: u32, floor: u32) -> u32 {
        loop {
            let Node { parent, shortcut, .. } = self.node(node);
            if parent == node || parent < floor {
                return node;
            }
            node = if shortcut >= floor { shortcut } else { parent };
        }
    }
}
