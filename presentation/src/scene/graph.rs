//! The identity of a scene's nodes: which handle, name, owner and parent each row has.

use std::sync::Arc;

use slotmap::SlotMap;

use super::hierarchy::Hierarchy;
use crate::instances::sparse_set::SparseSet;

slotmap::new_key_type! {
    /// A weak handle to a node. Once the node is destroyed it resolves to nothing, for good.
    pub struct NodeId;
}

/// Maps generational handles to rows and back. A row is in the graph from [`insert`](Self::insert)
/// to [`remove`](Self::remove), and nothing of it is left behind after that.
#[derive(Default)]
pub(super) struct Graph {
    row_of_node: SlotMap<NodeId, u32>,
    node_of_row: Vec<NodeId>,
    /// For each row that is a companion, this holds its entity's id. Other rows hold stale values.
    owner_of_row: Vec<u64>,
    names: SparseSet<Arc<str>>,
    pub hierarchy: Hierarchy,
}

impl Graph {
    /// Makes room for this many nodes in all.
    pub fn reserve(&mut self, nodes: usize) {
        self.row_of_node.reserve(nodes.saturating_sub(self.row_of_node.len()));
        self.node_of_row.reserve(nodes.saturating_sub(self.node_of_row.len()));
        self.owner_of_row.reserve(nodes.saturating_sub(self.owner_of_row.len()));
    }

    /// Gives a newly allocated row its handle.
    pub fn insert(&mut self, row: u32) {
        if self.node_of_row.len() <= row as usize {
            self.node_of_row.resize(row as usize + 1, NodeId::default());
        }
        self.node_of_row[row as usize] = self.row_of_node.insert(row);
    }

    /// Removes a row that has no children, and invalidates its handle.
    pub fn remove(&mut self, row: u32) {
        self.hierarchy.detach(row);
        self.names.remove(row);
        self.row_of_node.remove(self.id(row));
    }

    /// Moves a node to a vacant, lower row. Its handle stays the same.
    pub fn relocate(&mut self, from: u32, to: u32) {
        let node = self.id(from);
        (self.row_of_node[node], self.node_of_row[to as usize]) = (to, node);
        if let Some(owner) = self.owner(from) {
            self.set_owner(to, owner);
        }
        self.names.relocate(from, to);
        self.hierarchy.relocate(from, to);
    }

    /// Gives back the memory of the rows past its nodes, which must be in the lowest ones. The
    /// handles keep their generations.
    pub fn shrink(&mut self) {
        self.node_of_row.truncate(self.len());
        self.node_of_row.shrink_to_fit();
        self.owner_of_row.truncate(self.len().max(1));
        self.owner_of_row.shrink_to_fit();
        self.names.shrink();
        self.hierarchy.shrink();
    }

    /// Says whether any node has ever been a companion.
    pub fn has_owners(&self) -> bool {
        !self.owner_of_row.is_empty()
    }

    pub fn len(&self) -> usize {
        self.row_of_node.len()
    }

    /// Lists the row of every node.
    pub fn rows(&self) -> impl Iterator<Item = u32> {
        self.row_of_node.values().copied()
    }

    #[inline]
    pub fn row(&self, node: NodeId) -> Option<u32> {
        self.row_of_node.get(node).copied()
    }

    /// Gives the handle of a row that is in use.
    #[inline]
    pub fn id(&self, row: u32) -> NodeId {
        self.node_of_row[row as usize]
    }

    /// Gives the entity id that was last stored for a row. It is current only for a companion.
    #[inline]
    pub fn owner(&self, row: u32) -> Option<u64> {
        self.owner_of_row.get(row as usize).copied()
    }

    pub fn set_owner(&mut self, row: u32, owner: u64) {
        if self.owner_of_row.len() <= row as usize {
            self.owner_of_row.resize(row as usize + 1, 0);
        }
        self.owner_of_row[row as usize] = owner;
    }

    pub fn name(&self, row: u32) -> Option<&str> {
        self.names.get(row).map(|name| &**name)
    }

    pub fn set_name(&mut self, row: u32, name: Arc<str>) {
        self.names.insert(row, name);
    }

    /// Finds a node by its name, with a linear search of the named nodes.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        let position = self.names.values.iter().position(|known| **known == *name)?;
        Some(self.id(self.names.rows[position]))
    }

    /// Says how an error message refers to a node.
    pub fn describe(&self, row: u32) -> String {
        self.name(row)
            .map_or_else(|| format!("{:?}", self.id(row)), |name| format!("the node {name:?}"))
    }
}
