//! Dominators and loops against their definitions, on random graphs.

use cranelift_entity::EntityRef;
use wavefit_core::ir::{Block, Cfg, Dominators, Loops};

fn random_graph(seed: u64) -> Cfg {
    let mut random = fastrand::Rng::with_seed(seed);
    let count = random.usize(2..14);
    let edges: Vec<Vec<Block>> =
        (0..count).map(|_| (0..random.usize(0..4)).map(|_| Block::new(random.usize(1..count))).collect()).collect();
    Cfg::new(Block::ENTRY, |block| edges[block.index()].clone())
}

#[test]
fn a_dominator_cuts_its_block_off_from_the_entry() {
    for cfg in (0..2000).map(random_graph) {
        let dominators = Dominators::new(&cfg);
        for &cut in &cfg.order {
            let without =
                Cfg::new(Block::ENTRY, |block| if block == cut { vec![] } else { cfg.successors(block).to_vec() });
            for &block in &cfg.order {
                assert_eq!(dominators.dominates(cut, block), block == cut || without.rank(block).is_none());
            }
        }
    }
}

#[test]
fn only_the_edges_that_close_a_loop_go_back_in_the_layout() {
    for cfg in (0..2000).map(random_graph) {
        let (dominators, loops) = (Dominators::new(&cfg), Loops::new(&cfg));
        assert_eq!(loops.layout.len(), cfg.order.len());
        for (id, data) in loops.all.iter() {
            assert_eq!(loops.blocks(id)[0], data.header);
            assert!(loops.blocks(id).iter().all(|&block| loops.around(block).any(|around| around == id)));
            assert_eq!(data.natural, loops.blocks(id).iter().all(|&block| dominators.dominates(data.header, block)));
        }
        for &from in &cfg.order {
            assert_eq!(loops.layout[loops.place(from)], from);
            for &to in cfg.successors(from).iter().filter(|&&to| loops.place(to) <= loops.place(from)) {
                let closes = |id| loops.all[id].header == to && loops.contains(id, from);
                assert!(loops.around(to).any(|id| closes(id) || !loops.all[id].natural));
            }
        }
    }
}
