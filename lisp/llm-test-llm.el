;;; llm-test-llm.el --- Read a provider of the llm package  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Turns a provider object of the `llm' package into llm-test's plist, by the
;; names of its slots.  That package is never loaded from here.

;;; Code:

(require 'cl-lib)
(require 'seq)

(autoload 'cl-struct-slot-value "cl-macs")

(defconst llm-test--llm-types
  '((llm-github . github) (llm-azure . azure) (llm-llamacpp . openai-chat)
    (llm-gpt4all . openai-chat) (llm-openrouter . openai-chat) (llm-deepseek . openai-chat)
    (llm-openai-compatible . openai-chat) (llm-openai . openai) (llm-claude . anthropic)
    (llm-gemini . gemini) (llm-ollama . ollama))
  "The API for each type of the `llm' package, subtypes first.")

(defun llm-test--slot (object slot)
  "Return SLOT of the struct OBJECT, or nil if it has none."
  (ignore-error cl-struct-unknown-slot
    (cl-struct-slot-value (type-of object) slot object)))

(defun llm-test--llm-type (object)
  "Return the entry of `llm-test--llm-types' for the provider OBJECT."
  (or (seq-find (lambda (entry) (and (cl-find-class (car entry)) (cl-typep object (car entry))))
                llm-test--llm-types)
      (user-error "A provider of type %s cannot be used; use one of %s, or a string such as %S"
                  (type-of object)
                  (mapconcat (lambda (entry) (symbol-name (car entry))) llm-test--llm-types ", ")
                  "openai-chat/MODEL")))

(defun llm-test--llm-url (object type)
  "Return the base URL of the provider OBJECT of TYPE, or nil for the usual one."
  (let ((host (llm-test--slot object 'host))
        (port (llm-test--slot object 'port)))
    (cond ((eq type 'llm-gpt4all) (format "http://%s:%s/v1" (or host "localhost") (or port 4891)))
          (host (format "%s://%s:%s%s" (or (llm-test--slot object 'scheme) "http") host port
                        (if (eq type 'llm-ollama) "" "/v1")))
          (t (llm-test--slot object 'url)))))

(defun llm-test--llm-limit-name (api url)
  "Return the name under which API at URL takes the most tokens of a reply."
  (let ((url (or url "")))
    (pcase api
      ('gemini 'maxOutputTokens)
      ('ollama 'num_predict)
      ('openai 'max_output_tokens)
      ('azure (if (string-search "api-version=20" url) 'max_completion_tokens 'max_output_tokens))
      (_ (if (string-search "//api.openai.com/" url) 'max_completion_tokens 'max_tokens)))))

(defun llm-test--llm-parameters (object api url)
  "Return the settings of the provider OBJECT as parameters for API at URL."
  (let* ((models (llm-test--slot object 'chat-model))
         (standard `((temperature . ,(llm-test--slot object 'default-chat-temperature))
                     (,(llm-test--llm-limit-name api url)
                      . ,(llm-test--slot object 'default-chat-max-tokens))
                     (models . ,(and (consp models) (vconcat models)))))
         (all (append (seq-filter #'cdr standard)
                      (llm-test--slot object 'default-chat-non-standard-params)))
         (is-keep-alive (lambda (pair) (string-suffix-p "keep_alive" (format "%s" (car pair))))))
    (pcase (and all api)
      ('gemini `((generationConfig . ,all)))
      ('ollama (let ((options (seq-remove is-keep-alive all)))
                 `(,@(seq-filter is-keep-alive all) ,@(and options `((options . ,options))))))
      (_ all))))

(defun llm-test--from-llm (object)
  "Return the plist for OBJECT, a provider of the `llm' package."
  (pcase-let* ((`(,type . ,api) (llm-test--llm-type object))
               (models (llm-test--slot object 'chat-model))
               (model (if (consp models) (car models) models))
               (url (llm-test--llm-url object type)))
    (list :api api
          ;; This server has one model, whatever it is called.
          :model (cond ((not (member model '(nil "unset"))) model)
                       ((eq type 'llm-llamacpp) "default"))
          :url url
          :key (llm-test--slot object 'key)
          :parameters (llm-test--llm-parameters object api url))))

(provide 'llm-test-llm)
;;; llm-test-llm.el ends here
