# shellcheck shell=bash
# Source this file from bash or zsh, to point builds and programs at the toolkit that it lies in.

ASCEND_TOOLKIT_HOME=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE:-$0}")" >/dev/null && pwd)
export ASCEND_TOOLKIT_HOME
export ASCEND_HOME_PATH="$ASCEND_TOOLKIT_HOME"
export ASCEND_HOME_DIR="$ASCEND_TOOLKIT_HOME"
export ASCEND_INSTALL_PATH="$ASCEND_TOOLKIT_HOME"
export ASCEND_OPP_PATH="$ASCEND_TOOLKIT_HOME/opp"
export PATH="$ASCEND_TOOLKIT_HOME/bin${PATH:+:$PATH}"
export LD_LIBRARY_PATH="$ASCEND_TOOLKIT_HOME/lib64${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
export CMAKE_PREFIX_PATH="$ASCEND_TOOLKIT_HOME${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"
export PKG_CONFIG_PATH="$ASCEND_TOOLKIT_HOME/lib64/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"
