"""The registry: loads plugins on demand, resolves target IDs, calls hooks, and isolates plugins that fail."""

from _thread import RLock
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import Any
lazy import logging
lazy import traceback
lazy from _pickle import PicklingError  # `pickle` imports `re`
lazy from _pickle import dumps as pickle
lazy from _pickle import loads as unpickle

lazy import pluggy

from amdgpu_core.diagnostics import Rejected, escape_unprintable, nearest
from amdgpu_core.isa.targets import ID_SWITCHES, Derived, Target
from amdgpu_core.registry.discovery import Plugin, PluginError, find_installed_plugins
from amdgpu_core.support import disk_cache
lazy from amdgpu_core import hookspecs
lazy from amdgpu_core.isa.descriptors import DescriptorLayout
lazy from amdgpu_core.isa.instruction_set import InstructionSet
lazy from amdgpu_core.isa.merging import merge_instructions
lazy from amdgpu_core.registry.target_cache import TargetCache
lazy from amdgpu_core.registry.validation import validate_hook_result

_ALL_PROCESSORS = "*"
_PLUGIN_ERRORS = (Exception, SystemExit)


class Registry:
    def __init__(self) -> None:
        self._unloaded_plugins = find_installed_plugins()
        self._loaded_plugins: dict[Plugin, object] = {}
        self._disabled_plugins: dict[Plugin, str] = {}
        self._definitions: dict[str, dict[Plugin, Target | Derived]] = {}
        """Keyed by target name and by alias. Using a name that two plugins define is an error."""
        self._targets: dict[str, Target] = {}
        self._instruction_sets: dict[Target, InstructionSet] = {}
        self._lock = RLock()
        self._target_caches: dict[str, TargetCache] = {}
        self._plugin_identities = [(*plugin.entry_point, plugin.prefixes) for plugin in self._unloaded_plugins]

    # Plugins

    @cached_property
    def _manager(self) -> pluggy.PluginManager:
        """A run that finds every result in the target cache does not import pluggy."""
        manager = pluggy.PluginManager(hookspecs.PROJECT_NAME)
        manager.add_hookspecs(hookspecs)
        return manager

    def _load_plugins(self, target_name: str | None) -> None:
        """Load the plugins whose prefixes match `target_name`, or every plugin if it is None."""
        with self._lock:
            for plugin in [
                plugin for plugin in self._unloaded_plugins if target_name is None or plugin.matches_target(target_name)
            ]:
                self._unloaded_plugins.remove(plugin)
                try:
                    self._register_plugin(plugin)
                except _PLUGIN_ERRORS as error:
                    self._disable_plugin(plugin, error)

    def _register_plugin(self, plugin: Plugin) -> None:
        self._targets.clear()  # the plugin may redefine a cached target
        hooks = self._loaded_plugins[plugin] = plugin.load_module()
        self._manager.register(hooks, plugin.module)
        hook_names = [caller.name for caller in self._manager.get_hookcallers(hooks) or ()]
        if unknown_names := [name for name in hook_names if not hasattr(hookspecs, name)]:
            raise PluginError(f"implements {unknown_names[0]}, which is not a hook")
        if not hook_names:
            raise PluginError("implements no hook; mark each implementation with @hookimpl")
        for definition in self._call_plugin_hook(plugin, "targets") or ():
            for name in (definition.name, *definition.aliases):
                self._definitions.setdefault(name, {})[plugin] = definition

    def _call_plugin_hook(self, plugin: Plugin, hook: str, **arguments: Target) -> Any:
        """Call `hook` of `plugin` alone, so that an exception or an invalid result can be attributed to it."""
        excluded = [hooks for hooks in self._manager.get_plugins() if hooks is not self._loaded_plugins[plugin]]
        for result in self._manager.subset_hook_caller(f"amdgpu_{hook}", excluded)(**arguments):
            if plugin.is_bundled:  # tested with the core, so validation would only slow start-up
                return result
            return validate_hook_result(plugin, hook, result)
        return None

    def _disable_plugin(self, plugin: Plugin, error: BaseException) -> None:
        self._disabled_plugins[plugin] = plugin.format_error(error)
        _log_warning(f"{self._disabled_plugins[plugin]}; the plugin is disabled", "plugin")

    def get_defining_plugin(self, target: Target) -> Plugin:
        return self._find_definition(target.name)[0]

    def make_plugin_error(self, error: BaseException) -> Rejected | None:
        """Attribute `error` to the innermost third-party plugin in its traceback. Return None if there is none."""
        frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
        plugins = [
            plugin
            for frame in frames
            for plugin in self._loaded_plugins
            if not plugin.is_bundled and plugin.owns_frame(frame)
        ]
        return Rejected(plugins[-1].format_error(error), code="plugin") if plugins else None

    # Targets

    def list_targets(self) -> list[Target]:
        """Return every target that resolves, and log a warning for each that does not."""
        values = self.get_cached_values(_ALL_PROCESSORS)
        if _ALL_PROCESSORS in values:
            return [Target(*fields) for fields in values[_ALL_PROCESSORS]]
        self._load_plugins(None)
        targets, error_messages = set(), set()
        for name in self._definitions:
            try:
                targets.add(self._resolve_target(name))
            except Rejected as error:
                error_messages.add(error.message)
        for message in sorted(error_messages):
            _log_warning(message, "target")
        sorted_targets = sorted(targets, key=lambda target: (target.version, target.name))
        if not error_messages:
            values[_ALL_PROCESSORS] = list(map(tuple, sorted_targets))
        return sorted_targets

    def get_target(self, target_id: str) -> Target:
        """Return the target for an ID such as `name:xnack-`, with its switches set. Raise Rejected if it is invalid."""
        with self._lock:
            if target_id in self._targets:
                return self._targets[target_id]
            values = self.get_cached_values(target_id.partition(":")[0])
            if target_id not in values:
                values[target_id] = tuple(self._parse_target_id(target_id, ()))
            return self._targets.setdefault(target_id, Target(*values[target_id]))

    def _parse_target_id(self, target_id: str, descendants: tuple[str, ...]) -> Target:
        name, *switches = target_id.strip().lower().split(":")
        target = self._resolve_target(name, descendants)
        settings = {switch[:-1]: switch.endswith("+") for switch in switches}
        has_invalid_switch = any(switch[:-1] not in ID_SWITCHES or switch[-1] not in "+-" for switch in switches)
        if has_invalid_switch or len(settings) < len(switches):
            hint = f"after the processor, write each of {' and '.join(ID_SWITCHES)} at most once, followed by + or -"
            raise Rejected(f"malformed target ID {target_id!r}", hint, code="target")
        return target.configured(settings=settings)

    def _resolve_target(self, name: str, descendants: tuple[str, ...] = ()) -> Target:
        """Resolve `name`. `descendants` are the derived targets being resolved, for the detection of cycles."""
        plugin, definition = self._find_definition(name)
        if isinstance(definition, Derived):
            try:
                if definition.name in descendants:
                    raise Rejected("it extends itself")
                definition = definition.apply_to(
                    self._parse_target_id(definition.extends, (*descendants, definition.name))
                )
            except Rejected as error:
                message = f"target {definition.name} of {plugin} cannot be used: {error.message}"
                raise Rejected(message, error.hint, code="target") from None
        return definition._replace(plugin=plugin.name)

    def resolve_target_options(self, target_id: str | None, wave_size: int | None) -> Target | None:
        """Return the target that `target_id` names, if any. Raise Rejected unless it supports `wave_size`."""
        if wave_size not in (None, 32, 64):
            raise Rejected(f"there is no wave size {wave_size}", "the wave sizes are 32 and 64", code="target")
        if not target_id:
            return None
        target = self.get_target(target_id)
        target.configured(wave_size)
        return target

    def _find_definition(self, name: str) -> tuple[Plugin, Target | Derived]:
        self._load_plugins(name)
        if name not in self._definitions:
            self._load_plugins(None)
        if name not in self._definitions:
            raise self._make_unknown_target_error(name)
        first, *duplicates = self._definitions[name].items()
        if duplicates:
            message = f"target {name} is defined by both {first[0]} and {duplicates[0][0]}"
            raise Rejected(message, "uninstall one of them", code="target")
        return first

    def _make_unknown_target_error(self, name: str) -> Rejected:
        names_by_plugin: dict[str, list[str]] = {}
        for defined_name, definitions in self._definitions.items():
            for plugin, definition in definitions.items():
                if defined_name == definition.name:
                    names_by_plugin.setdefault(plugin.name, []).append(defined_name)
        listing = "; ".join(f"{plugin} ({_abbreviate_names(names)})" for plugin, names in names_by_plugin.items())
        hints = [
            nearest(name, (candidate for candidate in self._definitions if candidate[:-1] == name[:-1]))
            or nearest(name, self._definitions),
            *(
                f"it may belong to the broken {plugin}."
                for plugin in self._disabled_plugins
                if plugin.matches_target(name)
            ),
            f"installed: {listing}; see `amdgpu targets`" if listing else "no plugin with a target is installed",
        ]
        return Rejected(f"unknown target {name!r}", " ".join(filter(None, hints)), code="target")

    # The start-up cache

    def get_cached_values(self, processor: str) -> dict[object, Any]:
        """Return the values that are saved at exit, or a temporary dictionary in a process that saves none."""
        return {} if disk_cache.exit_actions is None else self.get_target_cache(processor).values

    def get_target_cache(self, processor: str) -> TargetCache:
        if not self._target_caches and disk_cache.exit_actions is not None:
            disk_cache.exit_actions.append(self._save_target_caches)
        if processor not in self._target_caches:
            self._target_caches[processor] = TargetCache(processor, self._plugin_identities)
        return self._target_caches[processor]

    def _save_target_caches(self) -> None:
        if self._loaded_plugins and not self._disabled_plugins:  # a warm run would omit the warning about one
            third_party_plugins = [plugin for plugin in self._loaded_plugins if not plugin.is_bundled]
            directories = [directory for plugin in third_party_plugins for directory in plugin.list_directories()]
            for target_cache in list(self._target_caches.values()):
                target_cache.save_values(directories)

    # Instruction sets

    def get_instruction_set(self, target: Target) -> InstructionSet:
        with self._lock:
            if target not in self._instruction_sets:
                self._instruction_sets[target] = InstructionSet(target, partial(self._call_hook, target), self._lock)
            return self._instruction_sets[target]

    def get_descriptor(self, target: Target) -> DescriptorLayout | None:
        """Return the descriptor layout of `target`, without loading a plugin if an earlier run has cached it."""
        return self._get_cached_object(target, "descriptor", lambda instruction_set: instruction_set.descriptor)

    def get_function(self, target: Target, name: str) -> Callable[..., int]:
        """Like `get_descriptor`, for the expression function `name`."""
        return self._get_cached_object(target, f"{name}()", lambda instruction_set: instruction_set.functions[name])

    def _get_cached_object[T](self, target: Target, name: str, get_object: Callable[[InstructionSet], T]) -> T:
        values, key = self.get_cached_values(target.name), (name, *target)
        if target not in self._instruction_sets and key in values:
            return unpickle(values[key])  # type: ignore[no-any-return]
        value = get_object(self.get_instruction_set(target))
        owner = getattr(value, "__self__", value)  # of a bound method
        # Only a class that opts in is pickled: a copy of another could differ, as by the identity of a sentinel.
        if disk_cache.exit_actions is not None and key not in values and "__getstate__" in vars(type(owner)):
            with suppress(PicklingError, TypeError):  # a plugin has added a function or the like
                values[key] = pickle(value)
        return value

    def _call_hook(self, target: Target, hook: str) -> list[Any]:
        """Return each plugin's result for `hook`, or None, most specific plugin first.

        The order is the plugins that derive `target`, those that only modify it, and the one that defines its root.
        """
        lineage = (target.name, *target.ancestors)
        results: list[Any] = []
        with self._lock:
            defining_plugins = [self._find_definition(name)[0] for name in lineage]
            root_plugin = defining_plugins[-1]
            deriving_plugins = [plugin for plugin in defining_plugins if plugin is not root_plugin]
            modifying_plugins = [
                plugin
                for plugin in self._loaded_plugins
                if plugin not in defining_plugins and any(map(plugin.matches_target, lineage))
            ]
            modifying_plugins.sort(key=lambda plugin: plugin.module)
            plugins = dict.fromkeys((*deriving_plugins, *modifying_plugins, root_plugin))
            for plugin in plugins:
                results.append(None)
                if plugin in self._disabled_plugins and plugin not in defining_plugins:
                    continue
                try:
                    results[-1] = self._call_plugin_hook(plugin, hook, target=target)
                except _PLUGIN_ERRORS as error:
                    if plugin in defining_plugins:
                        raise Rejected(plugin.format_error(error), code="plugin") from error
                    self._disable_plugin(plugin, error)
            if hook == "instructions":
                sources = [(plugin, result) for plugin, result in zip(plugins, results, strict=True) if result]
                # A bundled plugin alone keeps its tables deferred; the conformance kit checks them for collisions.
                if len(sources) > 1 or any(not plugin.is_bundled for plugin, _ in sources):
                    return [merge_instructions(target, sources)]
        return results


def _abbreviate_names(names: list[str]) -> str:
    return ", ".join(names) if len(names) <= 3 else f"{names[0]}, {names[1]} and {len(names) - 2} more"


def _log_warning(message: str, code: str) -> None:
    """Log `message`. It goes to standard error unless the program has configured logging."""
    logging.getLogger(hookspecs.PROJECT_NAME).warning("amdgpu: warning: %s [%s]", escape_unprintable(message), code)


_creation_lock = RLock()
create_registry = cache(Registry)


def get_registry() -> Registry:
    """Return the registry of the installed plugins. Without the lock, concurrent first calls would each create one."""
    with _creation_lock:
        return create_registry()
